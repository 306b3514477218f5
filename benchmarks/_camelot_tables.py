"""Camelot's best mode on an article's table pages. It runs in an environment that has Camelot.

    python _camelot_tables.py ARTICLE.pdf PAGES [ARTICLE.pdf PAGES ...]

For each article this prints its tables' rows and the CPU seconds spent, imports aside, as one line
of JSON.
"""

import json
import sys
import time
import warnings

import camelot

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    jobs = list(zip(sys.argv[1::2], sys.argv[2::2], strict=True))
    camelot.read_pdf(*jobs[0], flavor="stream")  # It imports more at its first call.
    for path, pages in jobs:
        started = time.process_time()
        tables = camelot.read_pdf(path, pages, flavor="stream")
        spent = time.process_time() - started
        print(json.dumps([[row for table in tables for row in table.data], spent]), flush=True)
