;;; Add this to your init file.  Eglot is part of Emacs 29 and later.  -*- lexical-binding: t -*-
;;; M-. jumps to a definition, M-? lists references, and M-, goes back.
;;; For a team's server, use ("xref" "lsp" "--server" "http://code.example.org:8080").

(add-to-list 'auto-mode-alist '("\\.\\(cu\\|cuh\\|hip\\)\\'" . c++-mode))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '((c-mode c-ts-mode c++-mode c++-ts-mode cuda-mode python-mode python-ts-mode)
                 . ("xref" "lsp"))))

(dolist (hook '(c-mode-hook c-ts-mode-hook c++-mode-hook c++-ts-mode-hook python-base-mode-hook))
  (add-hook hook #'eglot-ensure))
