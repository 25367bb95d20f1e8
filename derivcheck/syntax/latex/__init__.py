"""The LaTeX reader.

Without the declarations: tokens and macros give pieces (typeset), and a display's pieces are cut into rows,
clauses and chains (display). With them, one side at a time: brackets are paired and the parser builds a tree.
Where the notation leaves a choice, the parser asks `Reader.otherwise`, and is run again for the other answer.
"""
