"""Each study's result as a document's sections, as plain data and as files for other tools."""
