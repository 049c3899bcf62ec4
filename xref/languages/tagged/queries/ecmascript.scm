; What JavaScript and TypeScript have in common.
(class_declaration name: (_) @name) @definition.class
(class name: (_) @name) @definition.class
(variable_declarator name: (identifier) @name value: (class !name) @value) @definition.class
(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @definition.method

; A function without a name of its own goes by the name that it is stored under.
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)] @value) @definition.function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)] @value) @definition.method
(assignment_expression
  left: (member_expression property: (_) @name)
  right: [(arrow_function) (function_expression)] @value) @definition.function
(arguments (function_expression name: (_) @name) @definition.function)
((assignment_expression left: (member_expression object: (this) property: (_) @name)) @definition.field
  (#set! once) (#set! reach "type"))

[(arrow_function) (function_expression) (generator_function)] @scope.function
(class !name body: (_) @scope.type)
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope.block

(arrow_function parameter: (_) @definition.argument)
((lexical_declaration (variable_declarator name: (_) @pattern) @definition.variable) (#set! visible "scope"))
((variable_declaration (variable_declarator name: (_) @pattern) @definition.variable)
  (#set! visible "scope") (#set! reach "function") (#set! once))
((for_in_statement kind: _ left: (_) @pattern @definition.variable right: (_) @value) (#set! element))
(catch_clause parameter: (_) @pattern @definition.variable)

((import_statement (import_clause (identifier) @name @alias) source: (_) @module) (#set! imported "default"))
(import_statement (import_clause (namespace_import (identifier) @name) @alias) source: (_) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported alias: (_) @name) @alias)) source: (_) @module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported @name !alias) @alias)) source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_) @name) @alias) source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported @name !alias) @alias) source: (_) @module)
(export_statement "*" @name @alias source: (_) @module)
