"""What notes of every format share. A scan yields `marks`, and `passages` makes a document of them.

    <!-- derivcheck let: {x: real} -->    a Directive, which becomes Declarations
    Doubling $x$ gives                    an Inline, which is never checked
    $$x + x = 2x$$                        a Display, which becomes a Passage

`unseen` then searches what the `scanner` left, so that no display goes unchecked in silence.
"""
