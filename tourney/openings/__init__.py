"""Books, random openings, and the sequence of openings that each pairing plays."""
