"""The tables of an article or its supplement: PDF, JATS and Elsevier XML, HTML, docx and text."""
