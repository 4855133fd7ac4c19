"""Decode the bytes of a user's text file."""


def decode(data: bytes) -> str:
    """Text saved as UTF-8, as Windows-1252, or as UTF-16 or UTF-32 with a byte-order mark."""
    from bs4 import UnicodeDammit  # here, because jobs read no user's file and should start quickly

    # It tries the encodings in order. Statistical detectors take a short "−1" in UTF-8 for Windows-1252.
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
