"""How pages and commands write a number."""

FORMATS = {"plain": "{:.2f}", "signed": "{:+.2f}", "percent": "{:.0%}"}


def figure(value: float | None, style: str = "plain") -> str:
    if value is None:
        return "-"
    if isinstance(value, int) and style == "plain":
        return f"{value:,}"
    return FORMATS[style].format(value).replace("-0.00", "0.00")
