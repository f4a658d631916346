"""The localizer, Patch-CLIP and their features. Plain values in, plain values out."""
