"""The parts that screens are made of. They draw line by line, so a key press needs no new layout."""
