"""C4.5 as Weka's J48 grows and prunes it, without the tolerances that depend on units."""
