(namespace_declaration name: (_) @path) @definition.namespace
((file_scoped_namespace_declaration name: (_) @path) @definition.namespace (#set! extent "rest"))
((class_declaration (modifier "partial") name: (_) @name) @definition.class (#set! specifiers "open"))
((struct_declaration (modifier "partial") name: (_) @name) @definition.struct (#set! specifiers "open"))
(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_member_declaration name: (_) @name) @definition.enumerator
(delegate_declaration name: (_) @name) @definition.typedef
(base_list [(identifier) (qualified_name) (generic_name)] @base)
(primary_constructor_base_type type: (_) @base)

(method_declaration returns: (_) @type name: (_) @name body: (_)) @definition.method
(method_declaration returns: (_) @type name: (_) @name !body) @declaration.method
(constructor_declaration name: (_) @name) @definition.method
(destructor_declaration name: (_) @name) @definition.method
(operator_declaration "operator" @name) @definition.method
(conversion_operator_declaration "operator" @name) @definition.method
(indexer_declaration "this" @name) @definition.method
(local_function_statement name: (_) @name) @definition.function

(property_declaration name: (_) @name) @definition.field
(event_declaration name: (_) @name) @definition.field
(field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.field
(event_field_declaration (variable_declaration type: (_) @type (variable_declarator name: (_) @name))) @definition.field
(record_declaration (parameter_list (parameter name: (_) @name) @definition.field))
(class_declaration (parameter_list (parameter name: (_) @name) @definition.field))
(struct_declaration (parameter_list (parameter name: (_) @name) @definition.field))

[(lambda_expression) (anonymous_method_expression) (accessor_declaration) (query_expression)] @scope.function
(property_declaration (arrow_expression_clause) @scope.function)
[(block) (for_statement) (foreach_statement) (catch_clause) (using_statement) (switch_section) (switch_expression_arm)] @scope.block

((type_parameter name: (_) @name) @definition.template_parameter (#set! visible "scope"))
(parameter name: (_) @name) @definition.argument
((parameter_list name: (_) @definition.argument) (#set! variadic))
(implicit_parameter) @definition.argument

(variable_declaration type: (_) @type (variable_declarator name: (_) @name "=" . (_) @value)) @definition.variable
(variable_declaration type: (_) @type (variable_declarator name: (_) @name)) @definition.variable
((foreach_statement type: (_) @type left: (identifier) @definition.local right: (_) @value) (#set! element))
(parenthesized_variable_designation name: (_) @definition.local)
(declaration_pattern name: (_) @name) @definition.local
(declaration_expression name: (_) @name) @definition.local
(catch_declaration name: (_) @name) @definition.local
(from_clause name: (_) @definition.local)
(let_clause . (identifier) @definition.local)

(using_directive name: (_) @name . (_) @module) @alias
((using_directive !name [(identifier) (qualified_name)] @module) @alias (#set! all))
