"""Parsers: they find the cells, numbers and pairs in the files that people bring."""
