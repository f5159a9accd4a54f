//! Formulas as text, LaTeX and SymPy.
