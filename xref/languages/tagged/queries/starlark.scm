; Starlark's syntax is a part of Python's.
((call function: (identifier) @_word
  arguments: (argument_list . (string) @module
    [(string (string_content) @name @imported) (keyword_argument name: (_) @name value: (string (string_content) @imported))] @alias))
  (#eq? @_word "load"))
((call arguments: (argument_list (keyword_argument name: (_) @_word value: (string . (string_start) . (string_content) @name . (string_end)))))
  @definition.target (#eq? @_word "name") (#set! reach "file"))
((string . (string_start) . (string_content) @mention . (string_end))
  (#match? @mention "^(:|@{0,2}[\\w.+~-]*//([\\w./+-]*:)?)[\\w./+-]+$"))

; include python
