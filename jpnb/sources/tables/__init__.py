"""Tables in and out: CSV, workbooks, JSON Lines and DataFrames."""
