#if NET8_0
using System.Collections.Generic;
using System.Linq;

namespace Conformance
{
    static class Net8
    {
        // .NET 10 has this overload. Without it, C# 14 reverses an array in place, as a span.
        public static IEnumerable<T> Reverse<T>(this T[] array) => Enumerable.Reverse(array);
    }
}
#endif
