"""The checks behind `doctor`. They connect to no source and mend nothing."""
