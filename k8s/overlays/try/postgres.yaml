apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tahini-postgres
spec:
  serviceName: tahini-postgres
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-postgres }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-postgres }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: postgres
          image: postgres:18
          args: [-c, max_connections=200]
          env:
            - { name: POSTGRES_USER, value: tahini }
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: tahini, key: POSTGRES_PASSWORD }
          ports:
            - { name: server, containerPort: 5432 }
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=tahini]
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql }
            - { name: sockets, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: sockets, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-postgres
spec:
  selector: { app.kubernetes.io/name: tahini-postgres }
  ports:
    - { name: server, port: 5432, targetPort: server }
