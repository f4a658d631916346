"""`patchhound handle`: the worker, for the length of one run of CI.

Only the projects' folders outlive the run. Its queue and its memory of threads are its own, so a
cache that is stale or lost cannot change what is said twice or left unsaid.
"""
