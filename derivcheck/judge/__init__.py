"""Makes every verdict, and says what passes. Nothing outside this package makes or changes one.

    judge_step(step)    # of `(x+y)^2 = x^2 + y^2`: Judgement("refuted", diagnostic="false", …)

From the top down: `steps` is the entry; `arguments` judges a step from its premises, and `excuses` lists
why a failure may be no mistake; `readings` judges it under each reading; `rows`, `rounding` and `domains`
add what cases, digits and written ranges owe; and `claims` asks the two engines.

`verdicts` has the codes and what passes. A cached run needs only that, so this file imports nothing.
"""
