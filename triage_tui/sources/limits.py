"""What an import refuses to read. Each limit is far above what trackers export."""

MEGABYTE = 1 << 20

MAX_RECORD_BYTES = 100 * MEGABYTE
MAX_DEPTH = 200
MAX_UNPACKED_BYTES = 100 * 1024 * MEGABYTE
# Exports unpack to 5 to 40 times their size, and gzip cannot pass 1,032.
MAX_UNPACKING_RATIO = 500
UNPACKED_AT_ANY_RATIO = 16 * MEGABYTE
MAX_XML_TAGS = 1_000_000
MAX_XML_TAG_BYTES = 4 * MEGABYTE

TOO_LARGE = f"a record is larger than the limit of {MAX_RECORD_BYTES // MEGABYTE} MB"
TOO_DEEP = f"values are nested deeper than the limit of {MAX_DEPTH} levels"
