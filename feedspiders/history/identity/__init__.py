"""Which stored entry each item on a page is. `evidence` lists the rules in their order."""
