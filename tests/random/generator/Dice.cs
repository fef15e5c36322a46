using System;
using System.Collections.Generic;

namespace Generator
{
    /// <summary>Seeded choices, the same on every runtime.</summary>
    sealed class Dice
    {
        ulong state;

        public Dice(uint seed)
        {
            state = seed;
        }

        /// <summary>From 0 to limit - 1, by SplitMix64.</summary>
        public int Below(int limit)
        {
            ulong bits = state += 0x9E3779B97F4A7C15;
            bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
            bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
            return (int)((bits ^ bits >> 31) % (ulong)limit);
        }

        public bool OneIn(int chances) => Below(chances) == 0;

        public T From<T>(IReadOnlyList<T> choices) => choices[Below(choices.Count)];

        public string Of(params string[] choices) => From(choices);

        /// <summary>Evaluates one of the choices only.</summary>
        public string Of(params Func<string>[] choices) => From(choices)();
    }
}
