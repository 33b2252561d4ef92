"""A short text that stands for a large JSON result. docs/views.md says how to read one."""
