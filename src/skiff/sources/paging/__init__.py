"""`--paginate`, and the note that a result has more, for every kind of source."""
