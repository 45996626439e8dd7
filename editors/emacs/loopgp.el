;;; loopgp.el --- Optimize the C loop nest at point  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "27.1"))
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; `loopgp-optimize', `loopgp-restore', `loopgp-actions' and `loopgp-explain' work on the
;; region, or at point.  They have their own connection to "loopgp lsp", because Eglot runs
;; one server for a buffer, and that one is clangd.

;;; Code:

(require 'cl-lib)
(require 'jsonrpc)
(require 'url-util)

(defgroup loopgp nil "Optimize the loop nests of C files." :group 'c)

(defcustom loopgp-command '("loopgp" "lsp")
  "The server's program and arguments."
  :type '(repeat string))

(defcustom loopgp-timeout 600
  "Seconds after which a search is given up.  \\[keyboard-quit] ends it at once."
  :type 'number)

(defconst loopgp--capabilities
  '(:textDocument (:codeAction (:codeActionLiteralSupport (:codeActionKind (:valueSet ["refactor.rewrite"]))
                                :dataSupport t :disabledSupport t :resolveSupport (:properties ["edit"])))
    :workspace (:workspaceEdit (:documentChanges t))
    :window (:workDoneProgress t)))

(defvar loopgp--note nil "What the server last said of an action.")

(defun loopgp--notified (_connection method params)
  "Show the server's notification METHOD with PARAMS."
  (pcase method
    ('window/showMessage (setq loopgp--note (plist-get params :message)))
    ('$/progress (let ((text (plist-get (plist-get params :value) :message))
                       (message-log-max nil))
                   (when (and text (not noninteractive)) (message "loopgp: %s" text))))))

(defun loopgp--connect ()
  "Start a server."
  (unless (executable-find (car loopgp-command))
    (user-error "Cannot run %s; install it, or set `loopgp-command'" (car loopgp-command)))
  (make-instance 'jsonrpc-process-connection
                 :name "loopgp"
                 :notification-dispatcher #'loopgp--notified
                 :request-dispatcher #'ignore
                 :process (lambda ()
                            (make-process :name "loopgp" :command loopgp-command :noquery t
                                          :connection-type 'pipe :coding 'utf-8-emacs-unix
                                          :stderr (get-buffer-create "*loopgp stderr*")))))

(defun loopgp--disconnect (connection)
  "End the server of CONNECTION, and any search that it is running."
  (let ((inhibit-message t))
    (when (jsonrpc-running-p connection)
      (ignore-errors (jsonrpc-request connection :shutdown nil :timeout 1))
      (jsonrpc-notify connection :exit nil))
    (jsonrpc-shutdown connection t)))

(defun loopgp--document ()
  "The buffer's identifier."
  (let ((file (expand-file-name (or buffer-file-name "untitled.c"))))
    (list :uri (concat "file://" (mapconcat #'url-hexify-string (split-string file "/") "/")))))

(defun loopgp--check-line-ends ()
  "Refuse a lone CR, which ends a line for the server but not for Emacs."
  (save-excursion
    (goto-char (point-min))
    (when (re-search-forward "\r[^\n]" nil t)
      (user-error "loopgp: line %d has a carriage return without a line feed; remove it"
                  (line-number-at-pos)))))

(defun loopgp--with-server (function)
  "Call FUNCTION with a connection to a server that has this buffer's text."
  (let ((connection (loopgp--connect)))
    (unwind-protect
        (save-restriction
          (widen)
          (loopgp--check-line-ends)
          (jsonrpc-request connection :initialize (list :capabilities loopgp--capabilities
                                                        :initializationOptions '(:hoverWaits t)))
          (jsonrpc-notify connection :initialized (make-hash-table))
          (jsonrpc-notify connection :textDocument/didOpen
                          `(:textDocument (,@(loopgp--document) :languageId "c" :version 1
                                           :text ,(loopgp--text))))
          (funcall function connection))
      (loopgp--disconnect connection))))

(defun loopgp--text ()
  "The buffer's text, with U+FFFD for what JSON cannot hold."
  (replace-regexp-in-string "[^\0-\ud7ff\ue000-\U0010ffff]" "\ufffd"
                            (buffer-substring-no-properties (point-min) (point-max)) t t))

(defun loopgp--units (character)
  "The UTF-16 units of CHARACTER."
  (if (<= #x10000 character #x10ffff) 2 1))

(defun loopgp--position (place)
  "The protocol's position for PLACE in the buffer."
  (save-excursion
    (goto-char place)
    (forward-line 0)
    (list :line (1- (line-number-at-pos))
          :character (cl-loop for at from (point) below place sum (loopgp--units (char-after at))))))

(defun loopgp--marker (position)
  "A marker at the protocol's POSITION."
  (save-excursion
    (goto-char (point-min))
    (forward-line (plist-get position :line))
    (let ((units (plist-get position :character)))
      (while (and (> units 0) (not (eolp)))
        (cl-decf units (loopgp--units (char-after)))
        (forward-char)))
    (point-marker)))

(defun loopgp--apply (edits)
  "Apply the vector EDITS as one change."
  (let ((changes (mapcar (lambda (edit)
                           (let ((range (plist-get edit :range)))
                             (list (loopgp--marker (plist-get range :start))
                                   (loopgp--marker (plist-get range :end))
                                   (plist-get edit :newText))))
                         edits)))
    (atomic-change-group
      (save-excursion
        (pcase-dolist (`(,start ,end ,text) (nreverse changes))
          (delete-region start end)
          (goto-char start)
          (insert text))))))

(defun loopgp--list (connection kind)
  "Ask CONNECTION for the actions of KIND for the region, or at point."
  (let ((start (if (use-region-p) (region-beginning) (point)))
        (end (if (use-region-p) (region-end) (point))))
    (jsonrpc-request connection :textDocument/codeAction
                     `(:textDocument ,(loopgp--document)
                       :range (:start ,(loopgp--position start) :end ,(loopgp--position end))
                       :context (:diagnostics [] :only [,kind]))
                     :timeout loopgp-timeout)))

(defun loopgp--take (connection action tick)
  "Resolve ACTION on CONNECTION, and apply it if the buffer is as at TICK."
  (setq loopgp--note nil)
  (let ((edit (plist-get (jsonrpc-request connection :codeAction/resolve action :timeout loopgp-timeout) :edit)))
    (unless (= tick (buffer-chars-modified-tick))
      (user-error "loopgp: the buffer changed during the search"))
    (when edit (loopgp--apply (plist-get (aref (plist-get edit :documentChanges) 0) :edits)))
    (message "%s" (or loopgp--note (plist-get action :title)))))

(defun loopgp--choose (actions)
  "Let the user pick one of ACTIONS."
  (let ((titled (mapcar (lambda (action) (cons (plist-get action :title) action)) actions)))
    (cdr (assoc (completing-read "loopgp: " titled nil t nil nil (caar titled)) titled))))

(defun loopgp--act (kind choose nothing)
  "Take the action of KIND that CHOOSE picks from a list, or say NOTHING."
  (barf-if-buffer-read-only)
  (loopgp--with-server
   (lambda (connection)
     (let* ((tick (buffer-chars-modified-tick))
            (all (append (loopgp--list connection kind) nil))
            (possible (cl-remove-if (lambda (action) (plist-get action :disabled)) all)))
       (unless possible
         (user-error "loopgp: %s" (or (plist-get (plist-get (car all) :disabled) :reason) nothing)))
       (loopgp--take connection (funcall choose possible) tick)))))

;;;###autoload
(defun loopgp-optimize ()
  "Optimize the loop nest at point, or those that the region touches."
  (interactive)
  (loopgp--act "refactor.rewrite.loopgp.optimize" #'car "there is no loop here"))

;;;###autoload
(defun loopgp-restore ()
  "Restore the original of the nest at point, or of those in the region."
  (interactive)
  (loopgp--act "refactor.rewrite.loopgp.restore" #'car "there is nothing to restore here"))

;;;###autoload
(defun loopgp-actions ()
  "Choose among the actions for the loop at point, single steps included."
  (interactive)
  (loopgp--act "refactor.rewrite.loopgp" #'loopgp--choose "there is no loop here"))

;;;###autoload
(defun loopgp-explain ()
  "Show the verdict and the reason for the loop whose header is at point."
  (interactive)
  (let ((hover (loopgp--with-server
                (lambda (connection)
                  (jsonrpc-request connection :textDocument/hover
                                   (list :textDocument (loopgp--document) :position (loopgp--position (point)))
                                   :timeout loopgp-timeout)))))
    (message "%s" (or (plist-get (plist-get hover :contents) :value) "loopgp: no loop's header is here"))))

(provide 'loopgp)
;;; loopgp.el ends here
