# Makes a test of each C# example in some pages. A type that starts at the margin is moved out of the
# test, and a line that ends in "// prints: TEXT" becomes a check. What else it prints is dropped.
BEGIN {
    print "using System; using System.Collections.Generic; using System.Linq; using System.Threading.Tasks; using ParallelGpu; using ParallelGpu.Kernels;" >output
    print "namespace Conformance { static class GuideTests { static Gpu gpu => Device.Gpu;" >output
}
/^#+ / && !inside { name = $0; gsub(/[^A-Za-z]/, "_", name); sub(/^_+/, "", name) }
/^```csharp/ { inside = 1; body = ""; next }
/^```/ && inside { inside = 0; print "public static void " name "() => PrintTests.Printed(() => {\n" body "});" >output }
!inside || /^using [A-Za-z.]+;/ { next }
/^(struct|sealed class) / { in_type = 1 }
in_type { print >output; in_type = $0 != "}"; next }
match($0, /\); \/\/ prints: /) {
    $0 = substr($0, 1, RSTART - 1) "), \"" substr($0, RSTART + RLENGTH) "\");"
    sub(/Console\.WriteLine\(/, "Prints((")
}
{ body = body "#line " FNR " \"" FILENAME "\"\n" $0 "\n" }
END {
    print "static void Prints(object value, string text) => Check.Equal(text, value.ToString()); } }" >output
}
