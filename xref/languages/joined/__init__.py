"""What other languages define for C and C++: assembly labels, Kconfig options, the macros of a build.

A declaration that C can name has the specifier `JOINED`. `spellings` tells how each side writes its name, and
`xref.navigate.joins` binds names across the languages.
"""
