"""The agreement audit, rankings, rulings and gold items."""
