"""Name resolution for C, C++, CUDA and HIP, without a build.

`resolver` looks at how a name is written and picks the rule: `scopes` finds names and types as a compiler
would, `expressions` gives the type of a receiver or argument, `overloads` and `linkage` choose among what was
found. Expressions are read from the masked text, so macro arguments and bodies are no special case.
"""
