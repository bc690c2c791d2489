"""How large a file and its parts may be. docs/reference/limits.md lists the same figures."""

from scoring.errors import BadInput

MB = 1_000_000

FILE_BYTES = 8_000 * MB  # Also what a zip of drawings may expand to.
ROW_SIZE = 64 * MB  # Characters of a cell, line or JSON object; bytes of a file in a folder.
WORKBOOK_BYTES = 1_000 * MB  # Unzipped. A sheet is held in memory whole.
SHEET_CELLS = 30_000_000  # Rows times columns, empty cells included.
RUBRIC_BYTES = 1 * MB
FOLDER_FILES = 500_000
ZIP_DIRECTORY_BYTES = 200 * MB  # A zip's list of its files, which is held in memory whole.
HEADER_ROWS = 50  # How far down a header may be.
NESTING = 32
NAME_LENGTH = 200
SCORE = 10_000

ROW_TOO_LARGE = f"The row is over the limit of {ROW_SIZE // MB} MB."
TOO_MANY_FILES = f"There are more than {FOLDER_FILES:,} files."


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(f"{what} is over the limit of {limit // MB:,} MB.")
