"""What one report can hold and still open at once."""

SUFFIXES = (".html", ".htm")
#: The most users, assessments or notes, by default.
MAX_ROWS = 2_000
#: The characters of quotations that the pages share equally.
ROOM = 30_000_000
#: The most of them that one page gets.
MAX_PAGE_ROOM = 2_000_000
#: The most characters of a kept column's value.
MAX_KEPT_LENGTH = 80
