"""Days, times and ranges.

`parts` and `clocks` read the pieces of a text, and `phrases` gathers them into the fields of one time.
`settling`, `days` and `spans` place that on the calendar, `ranges` joins two, and `reading` gives the value.
"""
