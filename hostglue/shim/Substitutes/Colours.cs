#if !NET
using System;
using System.Reflection;

namespace ParallelGpu.Substitutes
{
    /// <summary>Mono fills its table of named colours on first use. The shim does not reference System.Drawing.</summary>
    internal static class KnownColorTableMethods
    {
        public static int KnownColorToArgb<TKnownColor>(TKnownColor color) => Filled<TKnownColor>.Table[NumberOf(color)];

        // The engine knows this by name, and does not box.
        private static int NumberOf<TEnum>(TEnum value) => Convert.ToInt32(value);

        private static class Filled<TKnownColor>
        {
            public static readonly int[] Table = Fill(typeof(TKnownColor).Assembly.GetType("System.Drawing.KnownColorTable"));

            private static int[] Fill(Type owner)
            {
                const BindingFlags Hidden = BindingFlags.Static | BindingFlags.NonPublic;
                owner.GetMethod("EnsureColorTable", Hidden).Invoke(null, null);
                return (int[])owner.GetField("s_colorTable", Hidden).GetValue(null);
            }
        }
    }
}
#endif
