"""The one record of a set's marks, which `grade`, `mark`, `finish` and `term` share. See docs/gradebook.md.

record stores the work and every entry, and marks says what they come to. Into it lead tables, for what was
typed into grades.csv, and earlier, for the folders of earlier releases. worksheet knows Moodle's and Canvas's
people, and book joins them to the marks. outputs and pages make
every table, page and zip from the record.
"""
