"""Looking after the files of a library: finding damage, mending it, and erasing."""
