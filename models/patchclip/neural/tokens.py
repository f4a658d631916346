"""Text to token ids and back, with no character lost.

T5's vocabulary has no braces, backticks or most scripts. Such characters are spelled with the
sentinel tokens that every T5 keeps spare: one for each common sign, else two for each UTF-8 byte.
"""

from itertools import groupby

from tokenizers import Tokenizer

SIGNS = b"{}`<\\^~"
NIBBLES = 16


class Codec:
    def __init__(self, tokenizer: Tokenizer, end: int) -> None:
        tokenizer.normalizer = None  # it would fold … into ... and ² into 2
        tokenizer.encode_special_tokens = True  # `</s>` in a diff is only text
        self._tokenizer = tokenizer
        self._end = end
        self._special = set(tokenizer.get_added_tokens_decoder())
        vocabulary = tokenizer.get_vocab()
        self._spare = [vocabulary[f"<extra_id_{n}>"] for n in range(NIBBLES + len(SIGNS))]
        self._place = {token: place for place, token in enumerate(self._spare)}

    def encode(self, text: str, most: int) -> list[int]:
        """At most `most` ids, the last of which marks the end. Whitespace becomes one space."""
        text = " ".join(text.encode(errors="replace").decode().split())
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        ids: list[int] = []
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            ids += self._spell(text[start:end]) if token in self._special else [token]
        return [*ids[: most - 1], self._end]

    def decode(self, ids: list[int]) -> str:
        pieces = []
        for spelled, run in groupby(ids, self._place.__contains__):
            if spelled:
                pieces.append(self._unspell([self._place[token] for token in run]))
            else:
                known = (token for token in run if token not in self._special)
                pieces += filter(None, map(self._tokenizer.id_to_token, known))
        return self._tokenizer.decoder.decode(pieces).strip()

    def _spell(self, text: str) -> list[int]:
        places: list[int] = []
        for byte in text.encode():
            places += [NIBBLES + SIGNS.index(byte)] if byte in SIGNS else divmod(byte, NIBBLES)
        return [self._spare[place] for place in places]

    @staticmethod
    def _unspell(places: list[int]) -> str:
        digits = "".join(f"{n:x}" if n < NIBBLES else f"{SIGNS[n - NIBBLES]:x}" for n in places)
        return bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(errors="replace")
