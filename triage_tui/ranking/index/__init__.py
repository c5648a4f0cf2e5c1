"""Everything that ranking derives from the mirror. It catches up, or rebuilds itself, unasked."""
