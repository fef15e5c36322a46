#if NET
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// Answers the engine's questions about the program by reflection, running none of its code.
    /// A first loop waits while this is compiled, so rare cases are in methods of their own, and
    /// nothing here instantiates a generic over a value type.
    /// </summary>
    internal static unsafe partial class Metadata
    {
        /// <summary>For <see cref="HeadStart"/>.</summary>
        public const string UsedFirst = $"{nameof(Answer)} {nameof(DescribeMethod)} {nameof(Text)} {nameof(Copy)} {nameof(Take)} "
            + $"{nameof(OwnerOf)} {nameof(Use)} {nameof(DescribeType)} {nameof(NameOf)} {nameof(KindOf)} {nameof(ReadBody)} "
            + $"{nameof(ResolveToken)} {nameof(DescribeField)}";

        private const int StringTable = 0x70;

        // Spares the compiler from optimising an entry from C, and from instrumenting loops.
        private const MethodImplOptions Quickly = MethodImplOptions.NoOptimization;

        private const BindingFlags OwnInstanceMembers = BindingFlags.DeclaredOnly
            | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        /// <summary>The command line finds this by name.</summary>
        public static IntPtr GetAnswerer() => (IntPtr)(delegate* unmanaged<Question*, void>)&Answer;

        [UnmanagedCallersOnly, MethodImpl(Quickly)]
        private static void Answer(Question* question)
        {
            try
            {
                switch (question->Topic)
                {
                    case Topic.Type: DescribeType(question); break;
                    case Topic.Field: DescribeField(question); break;
                    case Topic.Method: DescribeMethod(question); break;
                    case Topic.Body: ReadBody(question); break;
                    case Topic.Token: ResolveToken(question); break;
                    case Topic.Virtual: ResolveVirtual(question); break;
                    case Topic.Instance: TestInstance(question); break;
                    case Topic.MemberName: NameMember(question); break;
                    case Topic.Substitute: FindSubstitute(question); break;
                    case Topic.RecursionDepth: ReadRecursionDepth(question); break;
                    case Topic.Symbols: LocateSymbols(question); break;
                    case Topic.Conversions:
#if NET8_0
                        Net8.DescribeConversions((bool*)question->Info);
#endif
                        break;
                    default: Inspect(question); break;
                }
            }
            catch (Exception failure)
            {
                Explain(question, failure);
            }
        }

        [MethodImpl(Quickly)]
        private static void DescribeType(Question* question)
        {
            var record = (TypeRecord*)question->Info;
            Type type = Handles.ToType(question->Subject);
            record->Name = Text(question, NameOf(type));
            record->Kind = KindOf(type);
            record->IsEnum = type.IsEnum;
            record->IsSealed = type.IsSealed;
            record->IsThirdParty = !Initialisers.IsFrameworkOrShim(type.Assembly);
            record->IsDelegate = (object?)type.BaseType == typeof(MulticastDelegate);
            record->Base = Handles.Of(type.BaseType);
            if (record->Kind != Kind.Void && !type.ContainsGenericParameters)
                record->SizeBytes = record->Kind == Kind.Class
                    ? Layout.InstanceSizeOf(type) : Layout.SizeOf(type);
            if (type.IsArray)
            {
                record->IsVector = type.IsSZArray;
                record->Rank = type.GetArrayRank();
                record->Element = Handles.Of(type.GetElementType());
            }
            if (type.IsConstructedGenericType)
                record->Arguments = Ids(question, type.GetGenericArguments(), &record->ArgumentCount);
            if (type.IsFunctionPointer)
            {
                record->Element = Handles.Of(WithoutRef(type.GetFunctionPointerReturnType()));
                record->Arguments = Ids(question, Array.ConvertAll(type.GetFunctionPointerParameterTypes(), WithoutRef), &record->ArgumentCount);
            }

            FieldInfo[] fields = type.GetFields(OwnInstanceMembers);
            record->FieldCount = fields.Length;
            record->Fields = (IntPtr*)Take(question, fields.Length * sizeof(IntPtr));
            for (int i = 0; i < fields.Length; i++)
                record->Fields[i] = Handles.Of(fields[i]);
            if (record->Kind == Kind.Struct && fields.Length == 1 && record->SizeBytes > 0)
                record->RepeatCount = Layout.RepeatCountOf(fields[0]);
        }

        private static Type WithoutRef(Type type) => type.IsByRef ? typeof(void*) : type;

        private static string NameOf(Type type)
        {
            if (type.GetElementType() is Type element)
                return string.Concat(NameOf(element), type.Name.Substring(element.Name.Length));
            return (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName ?? type.Name;
        }

        private static Kind KindOf(Type type)
        {
            if (!type.IsValueType || type.IsGenericParameter)
                return type.IsArray ? Kind.Array
                    : type.IsPointer || type.IsFunctionPointer ? Kind.Pointer : Kind.Class;
            TypeCode code = Type.GetTypeCode(type);
            if (code >= TypeCode.Boolean && code <= TypeCode.UInt64)
                return Kind.Bool + (code - TypeCode.Boolean);
            if (code == TypeCode.Single || code == TypeCode.Double)
                return Kind.F32 + (code - TypeCode.Single);
            return (object)type == typeof(void) ? Kind.Void
                : (object)type == typeof(IntPtr) ? Kind.NInt
                : (object)type == typeof(UIntPtr) ? Kind.NUInt : Kind.Struct;
        }

        private static void DescribeField(Question* question)
        {
            var record = (FieldRecord*)question->Info;
            FieldInfo field = Handles.ToField(question->Subject);
            record->Name = Text(question, field.Name);
            record->Owner = OwnerOf(field);
            Use(field.FieldType, &record->Type);
            record->IsStatic = field.IsStatic;
            record->IsDetached = HotReload.IsEnabled && HotReload.IsDetached(field);
            if (!field.IsStatic)
                record->OffsetBytes = Layout.OffsetOf(field);
            else if ((field.Attributes & FieldAttributes.HasFieldRVA) != 0)
                record->Data = Copy(question, Layout.MappedDataOf(field));
        }

        [MethodImpl(Quickly)]
        private static void DescribeMethod(Question* question)
        {
            var record = (MethodRecord*)question->Info;
            MethodBase method = Handles.ToMethod(question->Subject);
            record->Name = Text(question, method.Name);
            record->Owner = OwnerOf(method);
            record->IsStatic = method.IsStatic;
            record->IsVirtual = method.IsVirtual && !method.IsFinal;
            Use((method as MethodInfo)?.ReturnType ?? typeof(void), &record->Result);
            if (method.IsGenericMethod)
                record->Arguments = Ids(question, method.GetGenericArguments(), &record->ArgumentCount);

            ParameterInfo[] parameters = method.GetParameters();
            record->ParameterCount = parameters.Length;
            record->Parameters = (TypeUse*)Take(question, parameters.Length * sizeof(TypeUse));
            for (int i = 0; i < parameters.Length; i++)
                Use(parameters[i].ParameterType, record->Parameters + i);
        }

        [MethodImpl(Quickly)]
        private static void ReadBody(Question* question)
        {
            var record = (BodyRecord*)question->Info;
            MethodBase method = Handles.ToMethod(question->Subject);
            MethodBody? body = method.GetMethodBody();
            if (body?.GetILAsByteArray() is not byte[] code)
                return;
            record->Code = Copy(question, code);
            record->CodeBytes = code.Length;
            record->IsEditable = HotReload.IsEnabled && HotReload.IsEditable(method.Module.Assembly);

            IList<LocalVariableInfo> locals = body.LocalVariables;
            record->LocalCount = locals.Count;
            record->Locals = (TypeUse*)Take(question, record->LocalCount * sizeof(TypeUse));
            for (int i = 0; i < record->LocalCount; i++)
                Use(locals[i].LocalType, record->Locals + i);
            record->HandlerCount = body.ExceptionHandlingClauses.Count;
            if (record->HandlerCount > 0)
                ReadHandlers(question, body.ExceptionHandlingClauses, record);
        }

        private static void ReadHandlers(
            Question* question, IList<ExceptionHandlingClause> clauses, BodyRecord* record)
        {
            record->Handlers = (HandlerRecord*)Take(question, clauses.Count * sizeof(HandlerRecord));
            for (int i = 0; i < clauses.Count; i++)
            {
                ExceptionHandlingClause clause = clauses[i];
                record->Handlers[i] = new HandlerRecord
                {
                    Kind = (int)clause.Flags,
                    TryOffset = clause.TryOffset,
                    TryLength = clause.TryLength,
                    HandlerOffset = clause.HandlerOffset,
                    HandlerLength = clause.HandlerLength,
                };
            }
        }

        private static void ResolveToken(Question* question)
        {
            var record = (TokenRecord*)question->Info;
            MethodBase user = Handles.ToMethod(question->Subject);
            if (question->Token >> 24 == StringTable)
            {
                CopyString(question, user.Module.ResolveString(question->Token), record);
                return;
            }
            MemberInfo? member = user.Module.ResolveMember(question->Token,
                user.DeclaringType?.GetGenericArguments(),
                user.IsGenericMethod ? user.GetGenericArguments() : null);
            record->Type = Handles.Of(member as Type);
            record->Method = Handles.Of(member as MethodBase);
            record->Field = Handles.Of(member as FieldInfo);
        }

        private static void CopyString(Question* question, string text, TokenRecord* record)
        {
            record->StringLength = text.Length;
            record->String = Take(question, text.Length * sizeof(char));
            text.CopyTo(new Span<char>(record->String, text.Length));
        }

        private static void ResolveVirtual(Question* question) =>
            *(IntPtr*)question->Info = Handles.Of(MetadataDispatch.Resolve(
                Handles.ToType(question->Subject), (MethodInfo)Handles.ToMethod(question->Other)));

        private static void TestInstance(Question* question) =>
            *(bool*)question->Info =
                Handles.ToType(question->Other).IsAssignableFrom(Handles.ToType(question->Subject));

        private static void NameMember(Question* question)
        {
            if (Handles.ToType(question->Subject).GetEnumName(question->Token) is string name)
                *(byte**)question->Info = Text(question, name);
        }

        private static void FindSubstitute(Question* question) =>
            *(IntPtr*)question->Info = Handles.Of(Substitutes.Substitution.Find(Handles.ToMethod(question->Subject)));

        private static void ReadRecursionDepth(Question* question) =>
            *(int*)question->Info = GpuRecursionDepthAttribute.Of(Handles.ToMethod(question->Subject));

        private static void LocateSymbols(Question* question)
        {
            var record = (SymbolsRecord*)question->Info;
            MethodBase method = Handles.ToMethod(question->Subject);
            record->Path = Text(question, method.Module.FullyQualifiedName);
            record->ModuleId = Copy(question, method.Module.ModuleVersionId.ToByteArray());
            record->Token = method.MetadataToken;
        }

        private static IntPtr OwnerOf(MemberInfo member) =>
            Handles.Of(member.DeclaringType ?? throw new MemberAccessException(member.Name + " belongs to no type"));

        private static void Use(Type type, TypeUse* use)
        {
            use->ByRef = type.IsByRef;
            use->Type = Handles.Of(type.IsByRef ? type.GetElementType() : type);
        }

        private static IntPtr* Ids(Question* question, Type[] types, int* count)
        {
            *count = types.Length;
            var ids = (IntPtr*)Take(question, types.Length * sizeof(IntPtr));
            for (int i = 0; i < types.Length; i++)
                ids[i] = Handles.Of(types[i]);
            return ids;
        }

        private static byte* Text(Question* question, string text) =>
            Copy(question, Encoding.UTF8.GetBytes(text + "\0"));

        private static byte* Copy(Question* question, byte[] bytes)
        {
            byte* copy = Take(question, bytes.Length);
            fixed (byte* source = bytes)
                Buffer.MemoryCopy(source, copy, bytes.Length, bytes.Length);
            return copy;
        }

        private static byte* Take(Question* question, long sizeBytes)
        {
            byte* taken = question->Room + question->UsedBytes;
            question->UsedBytes += (sizeBytes + 7) & ~7;
            return question->UsedBytes <= question->RoomBytes
                ? taken : throw new InsufficientMemoryException();
        }

        /// <summary>Must not throw: the caller is C.</summary>
        private static void Explain(Question* question, Exception failure)
        {
            if (question->UsedBytes > question->RoomBytes)
                return;
            question->Failure = question->Room;
            question->IsDamage = failure is BadImageFormatException or ArgumentException;
            var room = new Span<byte>(question->Room, (int)Math.Min(question->RoomBytes, 2048));
            room.Clear();
            try
            {
                ReadOnlySpan<char> message = failure.Message.AsSpan().Trim();
                int lineEnd = message.IndexOf('\n');
                message = (lineEnd < 0 ? message : message[..lineEnd]).TrimEnd('.');
                System.Text.Unicode.Utf8.FromUtf16(message, room[..^1], out _, out _);
            }
            catch (OutOfMemoryException)
            {
                "out of memory"u8.CopyTo(room);
            }
        }
    }
}
#endif
