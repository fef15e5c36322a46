#if NET
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Metadata;
using System.Runtime.CompilerServices;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// What Hot Reload and Edit and Continue can change. Only some tools call a MetadataUpdateHandler, and
    /// only after the new code is already running, so the engine compares editable IL on every call instead.
    /// </summary>
    internal static class HotReload
    {
        // Reading attributes is slow.
        private static ConditionalWeakTable<Assembly, object>? editability;

        // A debugger can edit even where a project has switched the updater off.
        public static bool IsEnabled => MetadataUpdater.IsSupported || Debugger.IsAttached;

        public static bool IsEditable(Assembly assembly) => (bool)(editability ??= new()).GetValue(assembly,
            key => key.GetCustomAttribute<DebuggableAttribute>()?.IsJITOptimizerDisabled == true);

        /// <summary>An object cannot grow, so a field added to its class has an offset past its end.</summary>
        public static bool IsDetached(FieldInfo field) =>
            !field.IsStatic && field.DeclaringType is { IsClass: true, ContainsGenericParameters: false } owner
            && Layout.OffsetOf(field) >= Layout.InstanceSizeOf(owner);
    }
}
#endif
