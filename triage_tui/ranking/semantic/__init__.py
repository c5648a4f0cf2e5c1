"""Sentence embeddings: the optional extra that lets the blend compare meaning as well as words."""
