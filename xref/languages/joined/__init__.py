"""What other languages define for C and C++: assembly labels, Kconfig options, the macros of a build.

A declaration that C can name has the specifier `JOINED`. `spellings` tells how each side writes its name, and
`xref.navigate.joins` binds names across the languages.

Where both languages declare a symbol, as a `native` method and its C function do, `natives` notes the name
that C has for it, and `xref.navigate.counterparts` leads from one declaration to the other.
"""
