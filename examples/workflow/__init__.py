"""The steps from a data file to a scored model, which tables.py and the command line share."""
