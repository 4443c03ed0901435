"""The linear programmes behind the planners and the bound, all solved by HiGHS."""
