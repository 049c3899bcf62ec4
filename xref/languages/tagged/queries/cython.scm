; It is put into Python before it is parsed.
; include python
