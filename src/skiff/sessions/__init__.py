"""Starting, finding and talking to the processes that keep sources warm."""
