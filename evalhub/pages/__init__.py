"""The pages. Each module holds one page or family of pages, with its addresses."""
