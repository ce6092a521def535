"""Reading an item's date, however its page spells it."""
