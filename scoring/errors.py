class BadInput(Exception):
    """A refusal that the user can act on. Its text is shown as it is."""

    def __init__(self, cause: str, *, row: int | None = None, column: str | None = None) -> None:
        self.cause, self.row, self.column = cause, row, column
        place = [f"row {row}"] if row is not None else []
        place += [f'column "{column}"'] if column else []
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)
