"""What skiff.spec puts into the frozen build, and how. docs/releasing.md gives the reasons."""
