"""`formula.tex` and `formula.docx`: one content, printed twice."""

from eqsmith.export.document.tex import latex_document
from eqsmith.export.document.word import word_document

__all__ = ["latex_document", "word_document"]
