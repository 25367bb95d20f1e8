"""Runs a check: finds the files, shares their steps among worker processes, and gathers a report.

    sources = discover.find([Path("notes")])
    checked = schedule.check_all({source: Checked() for source in sources}, settings)
    report = grading.grade(checked, settings)

Only `check`, which runs in the workers, and its `cache.keys` and `baseline.dependencies` import the engines.
So a run that the cache answers never loads SymPy.
"""
