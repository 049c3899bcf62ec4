;;; Add this to your init file.  Eglot is part of Emacs 29 and later.  -*- lexical-binding: t -*-
;;; M-. jumps to a definition, M-? lists references, and M-, goes back.
;;; For a team's server, set this first:
;;;   (setq xref-lsp-command '("xref" "lsp" "--server" "http://code.example.org:8080"))

(defvar xref-lsp-command '("xref" "lsp"))

(defvar xref-lsp-modes
  '(c-mode c-ts-mode c++-mode c++-ts-mode cuda-mode python-mode python-ts-mode rust-mode rust-ts-mode
    go-mode go-ts-mode java-mode java-ts-mode js-mode js-ts-mode typescript-mode typescript-ts-mode
    tsx-ts-mode sh-mode bash-ts-mode cmake-mode cmake-ts-mode))

(defun xref-lsp-start ()
  "Start Eglot in a project only.  Elsewhere xref would index whatever folder the file lies in."
  (when (and buffer-file-name (memq major-mode xref-lsp-modes) (project-current))
    (eglot-ensure)))

(add-to-list 'auto-mode-alist '("\\.\\(cu\\|cuh\\|hip\\)\\'" . c++-mode))
(add-hook 'after-change-major-mode-hook #'xref-lsp-start)

;; From Emacs 29 on, these mark a project that is not under version control.
(setq project-vc-extra-root-markers '(".xref" "xref.toml"))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs (cons xref-lsp-modes xref-lsp-command)))
