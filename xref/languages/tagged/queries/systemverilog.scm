((module_declaration [(module_ansi_header name: (_) @name) (module_nonansi_header name: (_) @name)] @head)
  @definition.module (#set! sort "type"))
((interface_declaration [(interface_ansi_header name: (_) @name) (interface_nonansi_header name: (_) @name)] @head)
  @definition.module (#set! sort "type"))
((program_declaration [(program_ansi_header name: (_) @name) (program_nonansi_header name: (_) @name)] @head)
  @definition.module (#set! sort "type"))
(package_declaration name: (_) @name ";" @head) @definition.module
(class_declaration name: (_) @name ";" @head) @definition.class
(interface_class_declaration name: (_) @name ";" @head) @definition.interface
(class_declaration (class_type) @base)
(type_declaration (data_type (struct_union)) type_name: (_) @name) @definition.struct
(type_declaration type_name: (_) @name) @definition.typedef
; The members of an enum belong to what holds it.
((enum_name_declaration . (simple_identifier) @name) @definition.enumerator (#set! reach "outer"))
((text_macro_definition (text_macro_name . (simple_identifier) @name)) @definition.macro (#set! reach "file"))

(function_declaration (function_body_declaration (class_scope) @receiver name: (_) @name ";" @head)) @definition.method
(task_declaration (task_body_declaration (class_scope) @receiver name: (_) @name ";" @head)) @definition.method
(function_declaration (function_body_declaration (data_type_or_void) @type name: (_) @name ";" @head)) @definition.function
(function_declaration (function_body_declaration name: (_) @name ";" @head)) @definition.function
(task_declaration (task_body_declaration name: (_) @name ";" @head)) @definition.function
(class_constructor_declaration (class_scope) @receiver . "new" @name ";" @head) @definition.method
(class_constructor_declaration "function" . "new" @name ";" @head) @definition.method
(class_constructor_prototype "new" @name) @declaration.method
(function_prototype (data_type_or_void) @type name: (_) @name) @declaration.function
(task_prototype name: (_) @name) @declaration.function
(property_declaration name: (_) @name ";" @head) @definition.function
(sequence_declaration name: (_) @name ";" @head) @definition.function
(covergroup_declaration name: (_) @name ";" @head) @definition.class

[(seq_block) (par_block) (loop_statement) (generate_block) (loop_generate_construct)] @scope.block

(tf_port_item (data_type_or_implicit) @type name: (_) @name) @definition.argument
(tf_port_item name: (_) @name) @definition.argument
(list_of_tf_variable_identifiers (simple_identifier) @definition.argument)
(ansi_port_declaration (_ [(variable_port_type) (net_port_type) (simple_identifier)] @type) port_name: (_) @name) @definition.variable
(ansi_port_declaration port_name: (_) @name) @definition.variable
([(list_of_port_identifiers (simple_identifier) @definition.variable)
  (list_of_variable_port_identifiers (simple_identifier) @definition.variable)
  (list_of_variable_identifiers (simple_identifier) @definition.variable)] (#set! once))
((_ [(data_type_or_implicit) (data_type_or_void)] @type
  (list_of_variable_decl_assignments (variable_decl_assignment name: (_) @name))) @definition.variable (#set! once))
((net_declaration . (simple_identifier) @type (list_of_net_decl_assignments (net_decl_assignment . (simple_identifier) @name)))
  @definition.variable (#set! once))
((net_decl_assignment . (simple_identifier) @name) @definition.variable (#set! once))
(param_assignment . (simple_identifier) @name) @definition.variable
(type_assignment name: (_) @name) @definition.variable
(module_instantiation instance_type: (_) @type (hierarchical_instance (name_of_instance instance_name: (_) @definition.variable)))
(list_of_genvar_identifiers (simple_identifier) @definition.variable)
(genvar_initialization "genvar" . (simple_identifier) @definition.local)
(for_variable_declaration (simple_identifier) @definition.local)
(loop_variables (simple_identifier) @definition.local)
(constraint_declaration (simple_identifier) @name) @definition.field
(modport_item . (simple_identifier) @name) @definition.field

(package_import_item . (simple_identifier) @module (simple_identifier) @name @imported) @alias
(package_import_item . (simple_identifier) @module "*" @name) @alias
