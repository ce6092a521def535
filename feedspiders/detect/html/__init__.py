"""Reading a page for lists: its runs of like elements, their fields, and what the models measure on them."""
